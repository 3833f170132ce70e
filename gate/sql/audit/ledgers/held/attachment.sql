SELECT file.id::text AS id, to_jsonb(file) - '{id,added_by,added_at}'::text[] || jsonb_build_object('author', name) AS state
FROM loadgate.attachments file JOIN loadgate.users ON users.id = added_by
