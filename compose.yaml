# Loadgate beside a PostgreSQL of its own. Put DATABASE_PASSWORD, of letters and digits, in the file .env.
services:
  loadgate:
    build: .
    environment:
      DATABASE_URL: postgres://loadgate:${DATABASE_PASSWORD:?put it in .env}@postgres/loadgate
    ports:
      - 127.0.0.1:3000:3000
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 90s
    restart: unless-stopped

  postgres:
    # The version of the image's own pg_dump, which `loadgate backup` runs.
    image: postgres:15
    environment:
      POSTGRES_USER: loadgate
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=loadgate]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  database:
