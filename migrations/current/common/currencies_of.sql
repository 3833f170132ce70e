CREATE OR REPLACE FUNCTION loadgate.currencies_of(totals jsonb) RETURNS jsonb IMMUTABLE PARALLEL SAFE
    RETURN jsonb_path_query_array(totals, '$.keyvalue().key');
