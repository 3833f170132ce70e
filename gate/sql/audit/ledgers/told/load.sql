SELECT decided.load_id::text AS id,
    '{"is_addition": false, "superseded_by": null, "row_dates": null, "pattern": null,
      "is_partial": false, "whole": null,
         "key_sharers": null, "carried_from": null, "is_bystander": false, "in_place_of": null,
      "left_out_lines": null, "opening": null, "closing": null}'
    || CASE WHEN decided.after ? 'lessons_sha256' THEN '{}' ELSE '{"lessons": []}'::jsonb END
       || decided.after - CASE WHEN decided.after ? 'is_abridged' THEN '{is_abridged,message,flag_notes}'::text[]
                               ELSE '{}' END
       || coalesce(life.last_move, '{}') || received.after
    || coalesce((SELECT after - 'rows_sha256' FROM event WHERE action = 'rows_sealed' AND load_id = decided.load_id
                   AND after ? 'lessons_sha256' ORDER BY seq DESC LIMIT 1), '{}')
    || jsonb_build_object('feed', decided.feed, 'arrival_id', decided.arrival_id, 'sender', received.actor,
                          'received_at', (received.after ->> 'received_at')::timestamptz,
                          'counted_from', life.counted_from, 'counted_until', life.counted_until) AS state
FROM event decided
JOIN (SELECT load_id, (array_agg(after ORDER BY seq DESC) FILTER (WHERE action <> 'load_decided'))[1] AS last_move,
             min(at) FILTER (WHERE after ->> 'status' = 'ACCEPTED') AS counted_from,
             min(at) FILTER (WHERE action IN ('load_superseded', 'load_withdrawn')) AS counted_until
      FROM event WHERE starts_with(action, 'load_') GROUP BY load_id) life USING (load_id)
LEFT JOIN event received ON received.action = 'arrival_received' AND received.arrival_id = decided.arrival_id
WHERE decided.action = 'load_decided'
