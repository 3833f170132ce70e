SELECT archived_at, restored_at FROM loadgate.archivings WHERE feed_id = $1 ORDER BY id
