-- Slots that count, though a later file covers them and lacks them. `began` is the first reading that did so since the
-- slot last came. An answer holds while the same loads count.
CREATE OR REPLACE FUNCTION loadgate.standing_gaps(moment timestamptz)
RETURNS TABLE (feed_id bigint, slot_id bigint, began bigint, arrival_id bigint, load_ids bigint[], answer_id bigint)
LANGUAGE sql STABLE AS $$
    SELECT feed_id, slot_id, began, arrival_id, load_ids, answer_id FROM (
        SELECT load.feed_id, load.slot_id, min(gap.reading_id) AS began, max(gap.arrival_id) AS arrival_id
        FROM loadgate.gaps gap JOIN loadgate.loads load ON load.id = gap.load_id
        WHERE (moment IS NULL OR gap.at <= moment)
          AND NOT EXISTS (SELECT FROM loadgate.loads WHERE reading_id = gap.reading_id
                            AND loadgate.status_at(id, status, moment) = 'REJECTED')
          AND NOT EXISTS (SELECT FROM loadgate.loads again WHERE again.slot_id = load.slot_id
                            AND again.reading_id > gap.reading_id AND loadgate.is_newer(again, gap.reading_id, moment))
        GROUP BY 1, 2) lacking, LATERAL (
        SELECT array_agg(own.id ORDER BY own.id) AS load_ids,
               CASE WHEN bool_and(answer.id IS NOT NULL) THEN max(answer.id) END AS answer_id
        FROM loadgate.loads own LEFT JOIN loadgate.answer_to('LEFT_OUT ' || own.id, moment) answer ON seen_reading >= began
        WHERE own.slot_id = lacking.slot_id AND row_count > 0 AND loadgate.counts_at(own.id, status, moment)
        HAVING count(*) > 0) counted
$$;
