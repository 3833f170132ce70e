-- A statement may have an entry that was booked after its own date.
CREATE OR REPLACE FUNCTION loadgate.last_day_of(business_date date, row_dates date[]) RETURNS date IMMUTABLE PARALLEL SAFE
    RETURN greatest(business_date, row_dates[cardinality(row_dates)]);
