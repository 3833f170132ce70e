SELECT said.after ->> 'explanation_id' AS id,
       said.after - 'explanation_id' || jsonb_build_object('feed', said.feed, 'user', said.actor, 'revoked',
           CASE WHEN undone.actor IS NOT NULL
                THEN jsonb_build_array(undone.actor, undone.after -> 'comment') END) AS state
FROM event said
LEFT JOIN event undone
    ON undone.action = 'tie_explanation_revoked' AND undone.after -> 'explanation_id' = said.after -> 'explanation_id'
WHERE said.action = 'tie_explained'
