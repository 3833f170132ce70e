SELECT after ->> 'period_id' AS id, jsonb_build_object(
    'feed', min(feed), 'first_day', min(after ->> 'from'), 'last_day', min(after ->> 'to'),
    'close_id', min(after ->> 'close_id')::bigint, 'blockers', coalesce(min(after ->> 'blockers'), '[]')::jsonb,
    'by_row_date', bool_or(after ? 'blockers'),
    'reopened', bool_or(action = 'period_reopened'),
    'author', (array_agg(actor ORDER BY seq))[1], 'comment', min(after ->> 'comment'),
    'totals', (array_agg(after -> 'totals' ORDER BY seq))[1],
    'restatements', jsonb_agg(jsonb_build_array(review_id, after -> 'totals') ORDER BY review_id)
        FILTER (WHERE action = 'period_restated')) AS state
FROM event WHERE starts_with(action, 'period_') GROUP BY 1
