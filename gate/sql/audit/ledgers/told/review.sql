SELECT review_id::text AS id, jsonb_build_object(
    'feed', min(feed), 'kind', min(after ->> 'kind'),
    'reason', min(after ->> 'comment') FILTER (WHERE action = 'review_opened'),
    'load_id', min(after ->> 'load_id')::bigint, 'period_id', min(after ->> 'period_id')::bigint,
    'against', (array_agg(after -> 'against') FILTER (WHERE action IN ('review_approved', 'review_rejected')))[1],
    'comments', jsonb_agg(jsonb_build_array(actor, after -> 'comment') ORDER BY seq)
        FILTER (WHERE action = 'review_commented'),
    'toml', min(after ->> 'toml'), 'answer_id', min(after ->> 'answer_id')::bigint,
           'without_lines', min(after ->> 'without_lines')::jsonb,
    'makers', (array_agg(after -> 'makers' ORDER BY seq DESC) FILTER (WHERE after ? 'makers'))[1],
    'state', (array_agg(after -> 'state' ORDER BY seq DESC) FILTER (WHERE after ? 'state'))[1],
    'version', max((after ->> 'version')::integer),
    'decisions', jsonb_agg(jsonb_build_array(actor, after -> 'as', after -> 'version', after -> 'comment',
                                             (after ->> 'decided_at')::timestamptz, after -> 'terms') ORDER BY seq)
                 FILTER (WHERE after ? 'decided_at')) AS state
FROM event WHERE starts_with(action, 'review_') OR action = 'approval_given' GROUP BY review_id
