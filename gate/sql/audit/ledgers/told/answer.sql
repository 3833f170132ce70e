-- Earlier releases had an event for each kind of answer.
SELECT given.id, state || jsonb_build_object(
    'feed', feed, 'author', actor, 'comment', after -> 'comment', 'marks', array(SELECT unnest(marks) ORDER BY 1),
    'is_in_force', action <> 'answer_given' OR (after -> 'is_in_force')::boolean OR EXISTS (
        SELECT FROM event approval WHERE approval.review_id = event.review_id AND approval.action = 'review_approved'),
    'revoked', revoked) AS state
FROM event CROSS JOIN LATERAL (
    SELECT concat_ws(' ', after ->> 'kind', after -> 'answer_id'), array(SELECT jsonb_array_elements_text(after -> 'marks')),
           after || jsonb_build_object('vendor_key', vendor_key)
    WHERE action = 'answer_given'
    UNION ALL
    SELECT 'ABSENT ' || (after ->> 'excuse_id'), '{}',
           jsonb_build_object('vendor_key', vendor_key, 'first_day', after -> 'from', 'last_day', after -> 'to')
    WHERE action IN ('delivery_excused', 'vendor_retired')
    UNION ALL
    SELECT 'WAIVER ' || (after ->> 'waiver_id'), '{}', jsonb_build_object('vendor_key', vendor_key, 'last_day', after -> 'until')
    WHERE action = 'waiver_granted'
    UNION ALL
    SELECT 'TIE ' || (after ->> 'explanation_id'), '{}', after - 'explanation_id' WHERE action = 'tie_explained'
    UNION ALL
    SELECT 'BREAK ' || (after ->> 'explanation_id'),
           array(SELECT concat_ws(' ', 'BREAK', slot_id, key, trim_scale(value::numeric))
                 FROM loadgate.loads, jsonb_each_text(after -> 'differences') WHERE id = event.load_id), '{}'
    WHERE action = 'break_explained'
    UNION ALL
    SELECT mark, ARRAY[mark], '{}'
    FROM concat(CASE action WHEN 'gap_confirmed' THEN 'LEFT_OUT ' ELSE 'VOLUME ' END, load_id) mark
    WHERE action IN ('gap_confirmed', 'volume_acknowledged')
    UNION ALL
    SELECT mark, ARRAY[mark], '{}'
    FROM jsonb_array_elements_text(after -> 'arrivals') arrival,
         concat('QUARANTINE ', (SELECT max(load_id) FROM event earlier
                                WHERE earlier.arrival_id = arrival::bigint AND earlier.action = 'load_decided'
                                  AND earlier.seq < event.seq)) mark
    WHERE action = 'quarantine_acknowledged') given (id, marks, state)
LEFT JOIN (
    SELECT CASE action WHEN 'answer_revoked' THEN concat_ws(' ', after ->> 'kind', after -> 'number')
                       WHEN 'excuse_revoked' THEN 'ABSENT ' || (after ->> 'excuse_id')
                       WHEN 'waiver_ended' THEN 'WAIVER ' || (after ->> 'waiver_id')
                       ELSE 'TIE ' || (after ->> 'explanation_id') END AS id,
           jsonb_build_array(actor, after -> 'comment') AS revoked
    FROM event WHERE action IN ('answer_revoked', 'excuse_revoked', 'waiver_ended', 'tie_explanation_revoked')) undone USING (id)
WHERE action IN ('answer_given', 'delivery_excused', 'vendor_retired', 'waiver_granted', 'tie_explained', 'break_explained',
                 'gap_confirmed', 'volume_acknowledged', 'quarantine_acknowledged')
