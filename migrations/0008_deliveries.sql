-- Which files are expected, and how each stands. The API, the pages and `reporting` all ask `deliveries`.

-- A feed version's `[expect]`, where SQL can read it.
CREATE TABLE loadgate.calendars (
    feed_id   bigint NOT NULL,
    version   integer NOT NULL,
    -- Monday is 1.
    weekdays  integer[] NOT NULL,
    holidays  date[] NOT NULL,
    due_by    time NOT NULL,
    time_zone text NOT NULL,
    lag_days  integer NOT NULL,
    PRIMARY KEY (feed_id, version),
    FOREIGN KEY (feed_id, version) REFERENCES loadgate.feed_versions
);
CALL loadgate.make_append_only('loadgate.calendars');

CREATE TABLE loadgate.listed_vendors (
    feed_id    bigint NOT NULL,
    version    integer NOT NULL,
    vendor     text NOT NULL,
    vendor_key text NOT NULL,
    -- A vendor that joins a running feed owes nothing for the days before.
    since      date NOT NULL,
    PRIMARY KEY (feed_id, version, vendor_key),
    FOREIGN KEY (feed_id, version) REFERENCES loadgate.feed_versions
);
CALL loadgate.make_append_only('loadgate.listed_vendors');

CREATE FUNCTION loadgate.expectations(feed bigint, number integer) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('weekdays', weekdays, 'holidays', holidays, 'due_by', due_by, 'time_zone', time_zone, 'lag_days', lag_days,
               'vendors', (SELECT jsonb_object_agg(vendor_key, since) FROM loadgate.listed_vendors WHERE (feed_id, version) = (feed, number)))
    FROM loadgate.calendars WHERE (feed_id, version) = (feed, number)
$$;

-- Days on which a person has said that a vendor owes no file. One without a last day retires the vendor.
CREATE TABLE loadgate.excuses (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id    bigint NOT NULL REFERENCES loadgate.feeds,
    vendor     text NOT NULL,
    vendor_key text NOT NULL,
    first_day  date NOT NULL,
    last_day   date CHECK (last_day >= first_day),
    comment    text NOT NULL,
    given_by   bigint NOT NULL REFERENCES loadgate.users,
    given_at   timestamptz NOT NULL DEFAULT loadgate.clock(),
    revoked_at timestamptz
);
CREATE INDEX ON loadgate.excuses (feed_id, vendor_key);
CALL loadgate.forbid_deletion('loadgate.excuses');

CREATE FUNCTION loadgate.version_at(feed bigint, moment timestamptz) RETURNS integer LANGUAGE sql STABLE
    RETURN (SELECT max(version) FROM loadgate.feed_versions WHERE feed_id = feed AND (moment IS NULL OR applied_at <= moment));

CREATE FUNCTION loadgate.expects(calendar loadgate.calendars, day date) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN date_part('isodow', day)::integer = ANY (calendar.weekdays) AND day <> ALL (calendar.holidays);

-- On the execution date. A time that the clocks skip is due when they have moved on; one that they repeat, the second time.
CREATE FUNCTION loadgate.due_at(calendar loadgate.calendars, day date) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT (coalesce(max(run), day) + calendar.due_by) AT TIME ZONE calendar.time_zone FROM (
        SELECT day + later AS run FROM generate_series(1, 7 * (calendar.lag_days + cardinality(calendar.holidays))) later
        WHERE loadgate.expects(calendar, day + later) LIMIT calendar.lag_days) runs
$$;

-- Those that the feed lists, or else each that it has seen, with the first day that each owes.
CREATE FUNCTION loadgate.expected_vendors(feed bigint, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, first_day date) LANGUAGE sql STABLE AS $$
    -- It steps through the index from vendor to vendor, since a feed can have millions of loads.
    WITH RECURSIVE step (vendor, vendor_key, business_date) AS (
        SELECT NULL::text, '', NULL::date
        UNION ALL
        SELECT next.* FROM step, LATERAL (
            SELECT vendor, vendor_key, business_date FROM loadgate.loads
            WHERE feed_id = feed AND vendor_key > step.vendor_key
              AND (loadgate.status_at(id, status, moment) NOT IN ('QUARANTINED', 'REJECTED', 'DUPLICATE_RETRY')
                   OR (reason = 'KEY_MISSING' AND loadgate.status_at(id, status, moment) IS NOT NULL))
            ORDER BY vendor_key, business_date LIMIT 1) next
    ), seen AS (
        SELECT * FROM step WHERE vendor IS NOT NULL
    ), listed AS (
        SELECT * FROM loadgate.listed_vendors WHERE feed_id = feed AND version = (SELECT loadgate.version_at(feed, moment))
    )
    SELECT listed.vendor, vendor_key, least(since, business_date) FROM listed LEFT JOIN seen USING (vendor_key)
    UNION ALL
    SELECT * FROM seen WHERE NOT EXISTS (TABLE listed)
$$;

-- Quarantines of these days that have not been read again. Vendor or date is null where the file does not tell.
CREATE FUNCTION loadgate.quarantines_of(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, business_date date, arrival_id bigint, received_at timestamptz, is_open boolean)
LANGUAGE sql STABLE AS $$
    WITH sole AS (SELECT min(vendor) AS vendor, min(vendor_key) AS key FROM loadgate.expected_vendors(feed, moment) HAVING count(*) = 1)
    SELECT coalesce(held.vendor, (SELECT vendor FROM sole)), coalesce(held.vendor_key, (SELECT key FROM sole)),
           held.business_date, load.arrival_id, (SELECT received_at FROM loadgate.arrivals WHERE id = load.arrival_id),
           NOT EXISTS (SELECT FROM loadgate.acknowledgements WHERE load_id = load.id AND (moment IS NULL OR at <= moment))
    FROM loadgate.quarantines held JOIN loadgate.loads load ON load.id = held.load_id
    -- A file that names no date may be of the day on which it came, or of the seven before.
    WHERE held.feed_id = feed AND coalesce(held.business_date, held.received_on) BETWEEN first_day AND last_day + 7
      AND (held.business_date IS NULL OR held.business_date <= last_day)
      AND loadgate.status_at(load.id, load.status, moment) IS NOT NULL
      AND NOT EXISTS (SELECT FROM loadgate.loads later WHERE later.arrival_id = load.arrival_id AND later.reading_id > load.reading_id
                                                         AND loadgate.status_at(later.id, later.status, moment) IS NOT NULL)
$$;

-- A day that is not expected and got no file has no entry. Of several signs for a day, that of the lowest rank stands.
CREATE FUNCTION loadgate.deliveries(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, business_date date, state text, due_at timestamptz, arrival_id bigint, open_quarantines bigint)
LANGUAGE sql STABLE AS $$
    WITH days AS MATERIALIZED (
        -- A later calendar can lift a past day's duty, but not impose one.
        SELECT day AS business_date, loadgate.due_at(calendar, day) AS due_at,
               loadgate.expects(calendar, day) AND (
                   SELECT loadgate.expects(earlier, day) FROM loadgate.calendars earlier JOIN loadgate.feed_versions USING (feed_id, version)
                   WHERE feed_id = feed AND version <= calendar.version
                     AND (version = 1 OR (applied_at AT TIME ZONE calendar.time_zone)::date <= day)
                   ORDER BY version DESC LIMIT 1) AS is_expected
        FROM loadgate.calendars calendar, generate_series(0, last_day - first_day) step, LATERAL (SELECT first_day + step AS day) dated
        WHERE feed_id = feed AND version = (SELECT loadgate.version_at(feed, moment))
    ), excuse AS MATERIALIZED (
        -- A retired vendor whose file counts again is expected again.
        SELECT vendor_key, given_at, excuse.last_day IS NULL AS is_retirement, excuse.first_day AS since, coalesce(excuse.last_day, (
                   SELECT min(business_date) FROM loadgate.loads
                   WHERE feed_id = feed AND vendor_key = excuse.vendor_key AND business_date >= excuse.first_day
                     AND loadgate.status_at(id, status, moment) = 'ACCEPTED'), 'infinity') AS through
        FROM loadgate.excuses excuse
        WHERE feed_id = feed AND (moment IS NULL OR given_at <= moment) AND (revoked_at IS NULL OR revoked_at > moment)
    ), unmet AS (
        SELECT vendor, vendor_key, business_date, arrival_id, received_at, is_open
        FROM loadgate.quarantines_of(feed, first_day, last_day, moment) WHERE vendor IS NOT NULL
        UNION ALL
        SELECT vendor, vendor_key, business_date, NULL, NULL, false
        FROM loadgate.expected_vendors(feed, moment) owing JOIN days ON is_expected AND business_date >= owing.first_day
        WHERE NOT EXISTS (SELECT FROM excuse WHERE is_retirement AND vendor_key = owing.vendor_key AND business_date BETWEEN since AND through)
    ), signs (vendor, vendor_key, business_date, rank, arrival_id, is_open) AS (
        SELECT vendor, vendor_key, business_date, CASE status_then WHEN 'ACCEPTED' THEN 1 ELSE 2 END, arrival_id, false
        FROM loadgate.loads, LATERAL (SELECT loadgate.status_at(id, status, moment) AS status_then) past
        WHERE feed_id = feed AND business_date BETWEEN first_day AND last_day AND status_then IN ('ACCEPTED', 'CORRECTION_PENDING')
        UNION ALL
        -- An excuse does not cover a file that came after it, until someone has seen that too.
        SELECT vendor, unmet.vendor_key, business_date,
               CASE WHEN given_at IS NOT NULL THEN 4 WHEN arrival_id IS NOT NULL THEN 3 ELSE 5 END, arrival_id, is_open
        FROM unmet LEFT JOIN LATERAL (
            SELECT given_at FROM excuse WHERE NOT is_retirement AND vendor_key = unmet.vendor_key AND business_date BETWEEN since AND through
                                          AND (NOT is_open OR received_at <= given_at) LIMIT 1) excused ON true
    )
    SELECT DISTINCT ON (business_date, vendor_key COLLATE "C") vendor, vendor_key, business_date,
           CASE WHEN rank < 5 THEN (ARRAY['COUNTED', 'AWAITING_REVIEW', 'QUARANTINED', 'EXCUSED'])[rank]
                WHEN (SELECT coalesce(moment, loadgate.clock())) < due_at THEN 'DUE'
                ELSE 'MISSING' END,
           due_at, arrival_id, count(*) FILTER (WHERE is_open) OVER same_day
    FROM signs JOIN days USING (business_date)
    -- In the order of the result, so that one sort serves both.
    WINDOW same_day AS (PARTITION BY business_date, vendor_key COLLATE "C" ORDER BY rank, arrival_id DESC NULLS LAST
                        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    ORDER BY business_date, vendor_key COLLATE "C", rank, arrival_id DESC NULLS LAST
$$;

-- From each feed's first day to today in its time zone. A view runs a function with its reader's rights, so this has its own.
CREATE FUNCTION loadgate.all_deliveries()
RETURNS TABLE (feed text, vendor text, business_date date, state text, due_at timestamptz, arrival_id bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT feed.name, vendor, business_date, state, due_at, arrival_id
    FROM loadgate.feeds feed JOIN loadgate.calendars calendar ON (calendar.feed_id, calendar.version) = (feed.id, feed.version),
    LATERAL loadgate.deliveries(
        feed.id,
        least((SELECT min(day) FROM loadgate.filed_loads WHERE feed_id = feed.id),
              (SELECT min(applied_at AT TIME ZONE time_zone)::date FROM loadgate.feed_versions WHERE feed_id = feed.id)),
        (loadgate.clock() AT TIME ZONE time_zone)::date,
        NULL)
$$;
