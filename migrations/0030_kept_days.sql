-- What is asked often about a feed's days, worked out ahead. None of it is the record: `keep_days` makes it anew.
CREATE TABLE loadgate.kept_feeds (
    feed_id     bigint PRIMARY KEY,
    -- The last event, and the last change of what counts, that are worked in.
    seq         bigint NOT NULL,
    position    bigint NOT NULL,
    -- Until the next deadline, or midnight.
    holds       tstzrange NOT NULL,
    through     date NOT NULL,
    -- The first day that time alone may change.
    due_from    date NOT NULL,
    usual_days  jsonb NOT NULL
);

CREATE TABLE loadgate.kept_premises (feed_id bigint NOT NULL, day date NOT NULL, digest text NOT NULL);
CREATE INDEX ON loadgate.kept_premises (feed_id);

CREATE TABLE loadgate.kept_items (feed_id bigint NOT NULL, item loadgate.item NOT NULL);
CREATE INDEX ON loadgate.kept_items (feed_id, ((item).last_day));

CREATE TYPE loadgate.delivery AS (
    vendor text, vendor_key text, business_date date, state text, due_at timestamptz, arrival_id bigint,
    open_quarantines bigint, open_reviews bigint[], unusual_loads bigint, left_out bigint[], doubts text[],
    is_open boolean, follows_on boolean, is_quiet boolean);
CREATE TABLE loadgate.kept_deliveries (feed_id bigint NOT NULL, LIKE loadgate.delivery);
CREATE INDEX ON loadgate.kept_deliveries (business_date, feed_id);

CREATE TYPE loadgate.link AS (
    vendor text, vendor_key text, currency text, business_date date, load_id bigint, opening numeric, closing numeric,
    previous_closing numeric, state text, previous_date date, left_out numeric, answer_id bigint, first_row_date date,
    place bigint, mark text);
CREATE TABLE loadgate.kept_balances (feed_id bigint NOT NULL, LIKE loadgate.link);
CREATE INDEX ON loadgate.kept_balances (business_date, feed_id);
CREATE INDEX ON loadgate.kept_balances (feed_id, vendor_key, currency, business_date, place);
CREATE INDEX ON loadgate.kept_balances (feed_id, vendor_key, currency, business_date, place) WHERE state <> 'FOLLOWS';

CREATE TABLE loadgate.kept_totals (
    feed_id bigint NOT NULL, vendor text, business_date date, currency text, row_count bigint, amount_total numeric,
    adjusted_total numeric, vendor_key text);
CREATE INDEX ON loadgate.kept_totals (business_date, feed_id);

-- `current` defines them anew, with other results. Views that others have built on `reporting` stay.
DROP FUNCTION IF EXISTS loadgate.deliveries(bigint, date, date, timestamptz);
DROP FUNCTION IF EXISTS loadgate.chain(bigint, date, date, timestamptz);
