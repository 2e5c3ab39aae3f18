"""One aiokafka `send` a line, keyed by MMSI, into a new topic of four partitions."""

import asyncio
import sys

from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic


def mmsi_of(line):
    bits = 0
    for character in line.rsplit(b",", 2)[1][:7]:
        bits = bits << 6 | character - (56 if character > 87 else 48)
    return bits >> 4 & 0x3FFFFFFF


async def main(lines, broker, topic):
    admin = AIOKafkaAdminClient(bootstrap_servers=broker)
    await admin.start()
    await admin.create_topics([NewTopic(topic, 4, 1)])
    await admin.close()
    how = {"bootstrap_servers": broker, "linger_ms": 50, "max_batch_size": 1 << 18}
    async with AIOKafkaProducer(**how) as producer:
        for line in lines:
            await producer.send(topic, line.rstrip(), b"%d" % mmsi_of(line))


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:
        asyncio.run(main(file, *sys.argv[2:]))
