-- The questions that people decide, and the closed periods that make a question take two of them.

-- Days whose totals have been signed off. Any later change to them takes two approvers.
CREATE TABLE loadgate.periods (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id     bigint NOT NULL REFERENCES loadgate.feeds,
    first_day   date NOT NULL,
    last_day    date NOT NULL CHECK (last_day >= first_day),
    totals      jsonb NOT NULL,
    comment     text NOT NULL,
    closed_by   bigint NOT NULL REFERENCES loadgate.users,
    closed_at   timestamptz NOT NULL DEFAULT loadgate.clock(),
    reopened_at timestamptz
);
CALL loadgate.forbid_deletion('loadgate.periods');

CREATE TABLE loadgate.reviews (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id    bigint NOT NULL REFERENCES loadgate.feeds,
    kind       text NOT NULL CHECK (kind IN ('CORRECTION', 'WITHDRAWAL', 'PERIOD_REOPENING')),
    state      text NOT NULL DEFAULT 'OPEN' CHECK (state IN ('OPEN', 'APPROVED', 'REJECTED', 'LAPSED')),
    version    integer NOT NULL DEFAULT 1,
    maker_ids  bigint[] NOT NULL CHECK (cardinality(maker_ids) > 0),
    opened_at  timestamptz NOT NULL DEFAULT loadgate.clock(),
    -- The loads that counted in its slots when it was decided, so that its diff stays what was seen.
    against    bigint[],
    -- What a person proposes to withdraw or reopen, and why. A correction's loads name their review instead.
    load_id    bigint CHECK ((kind = 'WITHDRAWAL') = (load_id IS NOT NULL)),
    period_id  bigint REFERENCES loadgate.periods CHECK ((kind = 'PERIOD_REOPENING') = (period_id IS NOT NULL)),
    reason     text CHECK ((kind = 'CORRECTION') = (reason IS NULL)),
    CONSTRAINT decided_against_something CHECK ((state = 'OPEN') = (against IS NULL))
);
CREATE INDEX ON loadgate.reviews (state, id);
CREATE INDEX ON loadgate.reviews (load_id) WHERE load_id IS NOT NULL;
CREATE UNIQUE INDEX one_withdrawal_per_load ON loadgate.reviews (load_id) WHERE state IN ('OPEN', 'APPROVED');
CALL loadgate.forbid_deletion('loadgate.reviews');

CREATE TABLE loadgate.review_decisions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    review_id  bigint NOT NULL REFERENCES loadgate.reviews,
    version    integer NOT NULL,
    user_id    bigint NOT NULL REFERENCES loadgate.users,
    action     text NOT NULL CHECK (action IN ('replacement', 'addition', 'withdrawal', 'reopening', 'rejection')),
    comment    text NOT NULL,
    decided_at timestamptz NOT NULL DEFAULT loadgate.clock()
);
CREATE INDEX ON loadgate.review_decisions (review_id);
CALL loadgate.make_append_only('loadgate.review_decisions');

CREATE TABLE loadgate.review_comments (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    review_id bigint NOT NULL REFERENCES loadgate.reviews,
    user_id   bigint NOT NULL REFERENCES loadgate.users,
    comment   text NOT NULL,
    at        timestamptz NOT NULL DEFAULT loadgate.clock()
);
CREATE INDEX ON loadgate.review_comments (review_id);
CALL loadgate.make_append_only('loadgate.review_comments');

-- An approved change to a closed period, with the period's totals after it.
CREATE TABLE loadgate.restatements (
    period_id bigint NOT NULL REFERENCES loadgate.periods,
    review_id bigint NOT NULL REFERENCES loadgate.reviews,
    totals    jsonb NOT NULL,
    at        timestamptz NOT NULL DEFAULT loadgate.clock(),
    PRIMARY KEY (period_id, review_id)
);
CALL loadgate.make_append_only('loadgate.restatements');
