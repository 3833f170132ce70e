-- Ties are worked out afresh, with their fees.
DELETE FROM loadgate.tie_items;
DELETE FROM loadgate.tie_days;
DELETE FROM loadgate.tie_bases;
ALTER TABLE loadgate.tie_items ADD fee numeric, ADD is_pooled boolean NOT NULL;
CREATE INDEX fees ON loadgate.tie_items (other_date) WHERE fee IS NOT NULL;

-- That version has a `booked` column, and is no bank statement's.
ALTER TABLE loadgate.calendars ADD is_booked boolean NOT NULL DEFAULT false;

CREATE TABLE loadgate.attachments (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    review_id  bigint REFERENCES loadgate.reviews,
    answer_id  bigint REFERENCES loadgate.answers,
    close_id   bigint,
    filename   text NOT NULL,
    sha256     text NOT NULL REFERENCES loadgate.blobs,
    byte_count bigint NOT NULL,
    added_by   bigint NOT NULL REFERENCES loadgate.users,
    added_at   timestamptz NOT NULL DEFAULT loadgate.clock(),
    CHECK (num_nonnulls(review_id, answer_id, close_id) = 1),
    UNIQUE NULLS NOT DISTINCT (review_id, answer_id, close_id, sha256)
);
CALL loadgate.make_append_only('loadgate.attachments');
