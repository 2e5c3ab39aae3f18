"""Send messages to the topic, each vessel's to one partition, many lines to a record."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache

import numpy as np
from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import NoError, TopicAlreadyExistsError, for_code
from aiokafka.partitioner import murmur2

from pipeline.encoding import as_lines
from pipeline.positions import senders
from pipeline.sentences import Sentences
from worker.computing import computed
from worker.errors import UserError
from worker.kafka.connection import Client, connected
from worker.settings import Kafka

_RECORD_BYTES = 32_768
_ANSWER_S = 30
_MOST_REPLICAS = 3


class Sender:
    def __init__(self, producer: Client, topic: str, stations: Sequence[str]) -> None:
        self._producer, self._topic, self._stations = producer, topic, stations

    async def send(self, messages: Sentences) -> int:
        """Returns the number of records, once Kafka has acknowledged them all."""
        partitions = len(await self._producer.partitions_for(self._topic))
        records = await computed(_records, messages, partitions, self._stations)
        answers = [await self._producer.send(self._topic, *record) for record in records]
        await asyncio.wait_for(asyncio.gather(*answers), _ANSWER_S)
        return len(records)


def _records(
    messages: Sentences, partitions: int, stations: Sequence[str]
) -> list[tuple[bytes, bytes, int]]:
    """Each a text, a key and a partition. The key is the MMSI of the first line."""
    mmsi, records = senders(messages), []
    vessels, vessel = np.unique(mmsi, return_inverse=True)
    homes = np.array([_hashed(one) % partitions for one in vessels.tolist()], np.int64)[vessel]
    for partition in np.unique(homes).tolist():
        rows = np.flatnonzero(homes == partition)
        text, starts = as_lines(Sentences(messages.text, messages.rows.take(rows)), stations)
        firsts = np.unique(starts[:-1] // _RECORD_BYTES, return_index=True)[1]
        cuts = [*starts[firsts].tolist(), len(text)]
        for k, key in enumerate(mmsi[rows[firsts]].tolist()):
            records.append((text[cuts[k] : cuts[k + 1]], b"%d" % key, partition))
    return records


@lru_cache(maxsize=1 << 18)
def _hashed(mmsi: int) -> int:
    """As Kafka's own partitioner hashes the key, so that other producers agree."""
    return int(murmur2(b"%d" % mmsi)) & 0x7FFFFFFF


@asynccontextmanager
async def sending(
    kafka: Kafka, topic: str, partitions: int, stations: Sequence[str]
) -> AsyncIterator[Sender]:
    await create_if_missing(kafka, topic, partitions)
    # aiokafka's LZ4 is the slow, thorough kind, and takes longer than all the rest of `feed`.
    how = {"enable_idempotence": True, "compression_type": "snappy", "max_batch_size": 1 << 19}
    async with connected(AIOKafkaProducer, kafka, **how) as producer:
        yield Sender(producer, topic, stations)


async def create_if_missing(kafka: Kafka, topic: str, partitions: int) -> None:
    async with connected(AIOKafkaAdminClient, kafka) as admin:
        if topic in await admin.list_topics():
            return
        replicas = min(len((await admin.describe_cluster())["brokers"]), _MOST_REPLICAS)
        answer = await admin.create_topics([NewTopic(topic, partitions, replicas)])
    for _, code, *_ in answer.topic_errors:
        if (error := for_code(code)) not in (NoError, TopicAlreadyExistsError):
            raise UserError(
                f"Kafka would not create the topic {topic!r}: {error.__name__}. "
                "Create it with Kafka's own tools, or name another in --topic."
            )
