ALTER TABLE loadgate.users
    DROP CONSTRAINT users_role_check,
    ADD CONSTRAINT known_role CHECK (role IN ('auditor', 'pipeline', 'deployer', 'reviewer', 'engineer', 'admin'));

-- Empty for all feeds.
ALTER TABLE loadgate.channels ADD feeds text[] NOT NULL DEFAULT '{}';

-- Of a mail that some recipients refuse: those who have it already.
ALTER TABLE loadgate.outbox ADD reached text[] NOT NULL DEFAULT '{}';

CREATE INDEX quarantines_of_vendors ON loadgate.quarantines (vendor_key);
CREATE INDEX quarantined_days_of_vendors ON loadgate.quarantined_days (vendor_key);
