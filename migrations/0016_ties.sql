-- Ties: whether each slot's total stands as one row in another feed.

CREATE TABLE loadgate.tie_explanations (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    is_match boolean NOT NULL,
    members  jsonb NOT NULL,
    feed     text NOT NULL REFERENCES loadgate.feeds (name),
    user_id  bigint NOT NULL REFERENCES loadgate.users,
    comment  text NOT NULL,
    at       timestamptz NOT NULL DEFAULT loadgate.clock()
);
CALL loadgate.make_append_only('loadgate.tie_explanations');

CREATE TABLE loadgate.tie_revocations (
    explanation_id bigint PRIMARY KEY REFERENCES loadgate.tie_explanations,
    user_id        bigint NOT NULL REFERENCES loadgate.users,
    comment        text NOT NULL
);
CALL loadgate.make_append_only('loadgate.tie_revocations');

-- The rest follows from what counts, and is kept only because it takes seconds to work out. `verify` does that again.

-- What the items of the ties onto a feed were worked out from: versions of feeds, and a place in `count_changes`.
CREATE TABLE loadgate.tie_bases (
    other_feed text PRIMARY KEY,
    versions   text NOT NULL,
    position   bigint NOT NULL
);

CREATE TABLE loadgate.tie_items (
    position          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id                text COLLATE "C" NOT NULL UNIQUE,
    feed              text NOT NULL,
    tie               text NOT NULL,
    vendor            text,
    business_date     date NOT NULL,
    batch             text,
    currency          text NOT NULL,
    expected          numeric,
    found             numeric,
    -- Never MISSING, which time alone brings: see `tie_state`.
    state             text COLLATE "C" NOT NULL,
    load_id           bigint,
    due_by            date,
    other_feed        text NOT NULL,
    other_load_id     bigint,
    other_source_line integer,
    other_date        date,
    other_text        text,
    explanation_id    bigint
);
CREATE INDEX ON loadgate.tie_items (state, business_date DESC, position);
CREATE INDEX unclaimed_rows ON loadgate.tie_items (business_date, currency, found) WHERE state = 'UNEXPECTED';

-- A reader of reports may not look into the schema that the clock is in.
CREATE FUNCTION loadgate.reported_today() RETURNS date
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp RETURN loadgate.today();

CREATE FUNCTION loadgate.tie_state(state text, due_by date) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN state = 'DUE' AND due_by < loadgate.reported_today() THEN 'MISSING' ELSE state END;

CREATE VIEW loadgate.open_tie_items_by_day AS
SELECT other_feed, feed, tie, state, currency, business_date, due_by, count(*) AS items,
       sum(abs(coalesce(found, 0) - coalesce(expected, 0))) AS amount
FROM loadgate.tie_items WHERE state IN ('DIFFERS', 'DUE', 'UNEXPECTED') GROUP BY 1, 2, 3, 4, 5, 6, 7;

CREATE TABLE loadgate.tie_days AS TABLE loadgate.open_tie_items_by_day;

CREATE VIEW reporting._ties AS
SELECT feed, tie, vendor, business_date, batch, currency, expected, found,
       loadgate.tie_state(state, due_by) COLLATE "default" AS state, other_load_id, other_source_line
FROM loadgate.tie_items;
CALL loadgate.offer_view('ties');

-- As the API gives it.
CREATE FUNCTION loadgate.tie_item_json(item loadgate.tie_items) RETURNS jsonb LANGUAGE sql STABLE
RETURN to_jsonb(item) || jsonb_build_object(
    'expected', item.expected::text, 'found', item.found::text, 'state', loadgate.tie_state(item.state, item.due_by),
    'explanation', (SELECT jsonb_build_object('user', name, 'at', at, 'comment', comment)
                    FROM loadgate.tie_explanations said JOIN loadgate.users ON users.id = user_id
                    WHERE said.id = item.explanation_id));
