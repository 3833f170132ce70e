SELECT arrival_id::text AS id, to_jsonb(plain) AS state FROM loadgate.decryptions plain
