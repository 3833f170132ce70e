-- As the API gives it.
CREATE OR REPLACE FUNCTION loadgate.tie_item_json(item loadgate.tie_items) RETURNS jsonb LANGUAGE sql STABLE
RETURN to_jsonb(item) || jsonb_build_object(
    'expected', item.expected::text, 'found', item.found::text, 'state', loadgate.tie_state(item.state, item.due_by),
    'explanation', (SELECT jsonb_build_object('user', name, 'at', at, 'comment', comment)
                    FROM loadgate.tie_explanations said JOIN loadgate.users ON users.id = user_id
                    WHERE said.id = item.explanation_id));
