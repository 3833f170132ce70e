-- Who gave an answer, when and why, as the API has it.
CREATE OR REPLACE FUNCTION loadgate.comment_of(answer bigint) RETURNS jsonb LANGUAGE sql STABLE STRICT AS $$
    SELECT jsonb_build_object('user', name, 'comment', comment, 'at', given_at, 'answer_id', answer)
    FROM loadgate.answers JOIN loadgate.users ON users.id = given_by WHERE answers.id = answer
$$;
