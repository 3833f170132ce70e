SELECT arrival_id::text AS id,
       jsonb_build_object('acknowledgements', jsonb_agg(DISTINCT jsonb_build_array(name, comment))) AS state
FROM loadgate.acknowledgements JOIN loadgate.loads ON loads.id = load_id JOIN loadgate.users ON users.id = user_id
GROUP BY 1
