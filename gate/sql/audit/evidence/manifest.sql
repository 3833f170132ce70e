SELECT manifest.*, load_id IN (TABLE filed) AS is_filed_here,
       (SELECT string_agg(line ->> 1, ' ') FROM jsonb_array_elements(left_out_lines) line) AS left_out_lines,
       (SELECT string_agg(line ->> 1, ' ') FROM jsonb_array_elements(omitted_lines) line) AS omitted_lines
FROM loadgate.manifest JOIN loadgate.loads load ON load.id = load_id
JOIN loadgate.readings reading ON reading.id = reading_id
WHERE load_id IN (TABLE asked) ORDER BY load_id
