SELECT feed AS id, jsonb_build_object('cells_sha256', cells_sha256) AS state FROM loadgate.erased_cell_hashes
