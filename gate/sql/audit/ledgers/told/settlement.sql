SELECT load_id::text AS id, after AS state FROM event WHERE action = 'quarantine_settled'
