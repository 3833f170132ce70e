-- As the API gives it.
CREATE OR REPLACE FUNCTION loadgate.tie_item_json(item loadgate.tie_items) RETURNS jsonb LANGUAGE sql STABLE
RETURN to_jsonb(item) - '{sentence,named_amounts}'::text[] || jsonb_build_object(
    'expected', item.expected::text, 'found', item.found::text, 'fee', item.fee::text,
    'state', loadgate.tie_state(item.state, item.due_by),
    'explanation', loadgate.comment_of((SELECT id FROM loadgate.answers WHERE (kind, number) = ('TIE', item.explanation_id))));
