FROM python:3.12-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 10001 --create-home seltzdash \
    && install -d -o seltzdash -m 700 /data

USER 10001
WORKDIR /data
ENV SELTZDASH_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["seltzdash", "serve", "--host", "0.0.0.0"]
