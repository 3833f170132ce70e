SELECT load_id::text AS id, to_jsonb(note) AS state FROM loadgate.volume_notes note
