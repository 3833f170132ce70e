-- TIE: a payout, or a row of the other feed, is not accounted for. It puts no day in doubt, and has no past.
CREATE OR REPLACE FUNCTION loadgate.tie_items_of(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    SELECT 'TIE', vendor, business_date, business_date, business_date, '{}'::loadgate.place[],
           jsonb_build_object(currency, loadgate.canonical(coalesce(found, 0) - coalesce(expected, 0))), sentence,
           ARRAY[id::text COLLATE "default"], NULL::bigint, NULL::bigint, NULL::bigint, array_remove(ARRAY[load_id], NULL),
           (SELECT id FROM loadgate.answers WHERE (kind, number) = ('TIE', explanation_id)), NULL::bigint
    FROM loadgate.tie_items item
    WHERE moment IS NULL AND item.feed = (SELECT name FROM loadgate.feeds WHERE id = $1) AND business_date BETWEEN $2 AND $3
      AND state IN ('DIFFERS', 'DUE', 'UNEXPECTED', 'EXPLAINED') AND loadgate.tie_state(state, due_by) <> 'DUE'
$$;
