-- The counted loads that each load would take the place of, if it were approved.
CREATE OR REPLACE VIEW loadgate.displacements AS
SELECT new_id, old_id, is_elsewhere FROM loadgate.rivals WHERE loadgate.counts(old_status);
