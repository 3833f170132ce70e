SELECT arrival AS id, jsonb_build_object('acknowledgements', jsonb_agg(DISTINCT jsonb_build_array(actor,
    after -> 'comment'))) AS state
FROM event, jsonb_array_elements_text(coalesce(after -> 'arrivals', jsonb_build_array(arrival_id))) arrival
WHERE action IN ('quarantine_acknowledged', 'volume_acknowledged') GROUP BY 1
