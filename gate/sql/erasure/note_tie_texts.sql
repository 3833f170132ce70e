WITH changed (was, sha256) AS (SELECT * FROM unnest($2::text[], $3::text[])),
onward AS (
    UPDATE loadgate.erased_tie_texts earlier SET sha256 = changed.sha256 FROM changed
    WHERE other_feed = $1 AND earlier.sha256 = changed.was
)
INSERT INTO loadgate.erased_tie_texts SELECT $1, * FROM changed ON CONFLICT DO NOTHING
