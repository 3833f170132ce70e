-- The places of one day's loads, which come oldest first, in the order in which their balances chain. Where that breaks
-- off, it goes on with one that no other leads to: first one that follows the day before, last one that leads to the next.
CREATE OR REPLACE FUNCTION loadgate.chain_order(openings numeric[], closings numeric[], before numeric[], after numeric[])
RETURNS integer[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    untaken integer[] := array(SELECT generate_subscripts(openings, 1));
    ordered integer[] := '{}';
    balance numeric;
    taken integer;
BEGIN
    FOR step IN 1..cardinality(openings) LOOP
        SELECT place INTO taken FROM unnest(array_positions(openings, balance)) place
        WHERE balance IS NOT NULL ORDER BY closings[place] <> balance, place LIMIT 1;
        IF taken IS NULL THEN
            SELECT place INTO taken FROM unnest(untaken) place
            ORDER BY (openings[place] = ANY (before)) IS NOT TRUE OR step > 1,
                     array_remove(array_positions(closings, openings[place]), place) <> '{}',
                     (closings[place] = ANY (after)) IS TRUE, place LIMIT 1;
        END IF;
        balance := closings[taken];
        openings[taken] := NULL;
        closings[taken] := NULL;
        untaken := array_remove(untaken, taken);
        ordered := ordered || taken;
    END LOOP;
    RETURN ordered;
END $$;
