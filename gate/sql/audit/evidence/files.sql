SELECT sha256, min(name) FROM loadgate.manifest, LATERAL (
    SELECT file_sha256, load_file_name
    UNION ALL
    SELECT sha256, load_file_name || '.decrypted' FROM loadgate.decryptions WHERE arrival_id = manifest.arrival_id
) file (sha256, name)
WHERE load_id IN (TABLE asked) AND sha256 NOT IN (SELECT sha256 FROM loadgate.erased_files)
  AND arrival_id NOT IN (SELECT arrival_id FROM loadgate.card_refusals)
GROUP BY 1 ORDER BY 1
