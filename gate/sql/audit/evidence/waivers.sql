SELECT waiver.id AS waiver_id, vendor, until, comment, name AS granted_by, granted_at, ended_at
FROM loadgate.waivers waiver JOIN loadgate.users ON users.id = granted_by WHERE feed_id = $1 ORDER BY waiver.id
