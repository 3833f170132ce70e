-- People and programs. Users are disabled, never deleted: the manifest names them.

CREATE TABLE loadgate.users (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text NOT NULL CONSTRAINT one_account_per_name UNIQUE,
    role          text NOT NULL CHECK (role IN ('auditor', 'pipeline', 'reviewer', 'engineer', 'admin')),
    -- Null for a user who only has tokens or single sign-on.
    password_hash text,
    -- Single sign-on finds a person's account by this once, and by issuer and subject from then on.
    email         text CONSTRAINT one_account_per_email UNIQUE,
    issuer        text,
    subject       text CHECK ((issuer IS NULL) = (subject IS NULL)),
    time_zone     text NOT NULL DEFAULT 'UTC',
    -- Sessions name it, so raising it ends them.
    session_epoch integer NOT NULL DEFAULT 0,
    created_at    timestamptz NOT NULL DEFAULT now(),
    disabled_at   timestamptz,
    UNIQUE (issuer, subject)
);
-- The sender of what inboxes take. No person can have or use such a name.
INSERT INTO loadgate.users (name, role) VALUES ('(inbox)', 'pipeline');
CREATE VIEW loadgate.people AS SELECT * FROM loadgate.users WHERE name <> '(inbox)';

-- A token is 256 random bits, so a plain hash keeps it safe.
CREATE TABLE loadgate.tokens (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id    bigint NOT NULL REFERENCES loadgate.users,
    sha256     text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

-- Links that create the first admin. They are worthless once any user exists.
CREATE TABLE loadgate.setup_links (
    sha256     text PRIMARY KEY,
    expires_at timestamptz NOT NULL
);

-- The shape that tower-sessions' store expects.
CREATE TABLE loadgate.sessions (
    id          text PRIMARY KEY,
    data        bytea NOT NULL,
    expiry_date timestamptz NOT NULL
);

-- Recent sign-ins that failed or are under way. Kept here so that all servers throttle as one.
-- `name` is hashed, because people type passwords into the wrong field.
CREATE TABLE loadgate.sign_in_attempts (
    name    text NOT NULL,
    address text NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);
