SELECT version, name AS applied_by, applied_at,
       (SELECT count(*) FROM loadgate.loads JOIN asked USING (id) WHERE feed_version = version) AS loads_in_period
FROM loadgate.feed_versions JOIN loadgate.users ON users.id = applied_by WHERE feed_id = $1 ORDER BY version
