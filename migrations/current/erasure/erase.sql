-- The one exception to the append-only rule. It acts only for an approved erasure, on what `parts` names.
CREATE OR REPLACE FUNCTION loadgate.erase(review bigint, parts jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    feed CONSTANT text := parts ->> 'feed';
    ids CONSTANT bigint[] := array(SELECT jsonb_array_elements_text(parts -> 'loads')::bigint);
    own_column text;
BEGIN
    IF NOT EXISTS (SELECT FROM loadgate.reviews WHERE (id, kind, state) = (review, 'ERASURE', 'APPROVED')) THEN
        RAISE EXCEPTION 'this erasure is refused: review % is no approved erasure', review;
    END IF;

    INSERT INTO loadgate.erased_files SELECT jsonb_array_elements_text(parts -> 'files'), review ON CONFLICT DO NOTHING;
    DELETE FROM loadgate.blob_chunks WHERE sha256 = ANY (array(SELECT jsonb_array_elements_text(parts -> 'files')));

    IF parts ? 'changes' THEN
        FOR own_column IN SELECT jsonb_array_elements_text(parts -> 'columns') LOOP
            EXECUTE format('UPDATE loadgate_rows.%I SET %2$I = $1 ->> %2$I WHERE load_id = ANY ($2) AND $1 ? %2$I', feed, own_column)
            USING parts -> 'changes', ids;
        END LOOP;
        INSERT INTO loadgate.erased_cells
        SELECT feeds.id, cell.*, review FROM loadgate.feeds,
               jsonb_to_recordset(parts -> 'cells') AS cell (sha256 text, byte_count integer, erased text, for_ties text)
        WHERE feeds.name = feed
        ON CONFLICT (feed_id, sha256) DO UPDATE SET (erased, for_ties) = (excluded.erased, excluded.for_ties);
    ELSIF ids <> '{}' THEN
        IF EXISTS (SELECT FROM loadgate.count_changes WHERE load_id = ANY (ids)) THEN
            RAISE EXCEPTION 'this erasure is refused: rows that have counted are never removed';
        END IF;
        EXECUTE format('DELETE FROM loadgate_rows.%I WHERE load_id = ANY ($1)', feed) USING ids;
    END IF;
    INSERT INTO loadgate.erased_loads SELECT unnest(ids), review, parts ? 'changes' ON CONFLICT DO NOTHING;

    UPDATE loadgate.readings own
    SET (headers, notices, problems, doubts, skipped, summary)
        = (new.headers, new.notices, new.problems, new.doubts, new.skipped, new.summary)
    FROM jsonb_populate_recordset(NULL::loadgate.readings, parts -> 'readings') new WHERE own.id = new.id;
    UPDATE loadgate.loads own SET (message, flag_notes, lessons) = (new.message, new.flag_notes, new.lessons)
    FROM jsonb_populate_recordset(NULL::loadgate.loads, parts -> 'messages') new WHERE own.id = new.id;
END $$;
