# Production, behind a proxy that ends TLS. See docs/deploy.md.
name: seltzdash

x-app: &app
  build: .
  init: true
  env_file: .env
  environment:
    SELTZ_API_KEY: ${SELTZ_API_KEY:?set it in .env}
    SELTZDASH_PUBLIC_URL: ${SELTZDASH_PUBLIC_URL:?set it in .env}
    SELTZDASH_DATA_DIR: /data
    DATABASE_URL: postgres://seltzdash:${POSTGRES_PASSWORD:?set it in .env}@postgres/seltzdash
    REDIS_URL: redis://redis:6379/0
  volumes: [data:/data]
  restart: unless-stopped
  depends_on:
    bootstrap: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  bootstrap:
    <<: *app
    command: seltzdash bootstrap
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *app
    command: seltzdash web --host 0.0.0.0 --workers 2
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s

  worker:
    <<: *app
    command: seltzdash worker
    stop_grace_period: 90s # Long enough for a create or a fetch that is under way.

  beat:
    <<: *app
    command: seltzdash beat

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: seltzdash
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U seltzdash
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    command: [redis-server, --save, ""] # It holds nothing worth keeping.
    restart: unless-stopped

volumes:
  data:
  postgres:
