SELECT arrival_id::text AS id, after AS state FROM event WHERE action = 'arrival_decrypted'
