-- Queries ask these instead of spelling statuses. The planner inlines them, so partial indexes still serve.
CREATE FUNCTION loadgate.counts(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN status = 'ACCEPTED';
CREATE FUNCTION loadgate.is_pending(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status = 'CORRECTION_PENDING';
CREATE FUNCTION loadgate.may_count(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status IN ('ACCEPTED', 'CORRECTION_PENDING');
CREATE FUNCTION loadgate.is_retry(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status = 'DUPLICATE_RETRY';
CREATE FUNCTION loadgate.is_quarantined(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status = 'QUARANTINED';
CREATE FUNCTION loadgate.is_superseded(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status = 'SUPERSEDED';
CREATE FUNCTION loadgate.stores_rows(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status NOT IN ('DUPLICATE_RETRY', 'QUARANTINED');
CREATE FUNCTION loadgate.is_open(state text) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN state = 'OPEN';

-- The counted loads that each load would take the place of, if it were approved.
CREATE VIEW loadgate.displacements AS
SELECT new.id AS new_id, old.id AS old_id
FROM loadgate.loads new
JOIN loadgate.loads old ON loadgate.counts(old.status) AND (old.slot_id = new.slot_id OR old.id = ANY (new.supersedes));

-- Whether a load's content counts is a rule of the program, in `decide::sameness`.
DROP FUNCTION loadgate.standing, loadgate.counts_as, loadgate.twins;
