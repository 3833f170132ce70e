-- Such as "1,250.00 EUR and 6.00 GBP".
CREATE OR REPLACE FUNCTION loadgate.money_words(totals jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(concat_ws(' ', regexp_replace(split_part(value, '.', 1), '(\d)(?=(\d{3})+$)', '\1,', 'g')
                                     || '.' || split_part(value, '.', 2), nullif(key, 'XXX')), ' and ' ORDER BY key)
    FROM jsonb_each_text(totals)
$$;
