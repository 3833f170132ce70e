WITH mended AS (DELETE FROM loadgate.inbox_faults WHERE (feed, source, machine) = ($1, $2, $3) AND $4::text IS NULL)
INSERT INTO loadgate.inbox_faults AS fault SELECT $1, $2, $3, $4, 1, now() + make_interval(secs => $5)
WHERE $4 IS NOT NULL
ON CONFLICT (feed, source, machine) DO UPDATE SET error = $4, failures = fault.failures + 1,
expires_at = excluded.expires_at
