// Prints every key of the Redis at the given URL, as the commands that make it again, one a line.
import { Redis } from "ioredis";

const COMMANDS = {
  string: async (redis, key) => [["SET", key, await redis.get(key)]],
  hash: async (redis, key) => [["HSET", key, ...Object.entries(await redis.hgetall(key)).flat()]],
  list: async (redis, key) => [["RPUSH", key, ...(await redis.lrange(key, 0, -1))]],
  set: async (redis, key) => [["SADD", key, ...(await redis.smembers(key))]],
  zset: async (redis, key) => [["ZADD", key, ...(await redis.zrange(key, 0, -1, "WITHSCORES")).flat().toReversed()]],
  stream: async (redis, key) => (await redis.xrange(key, "-", "+")).map((entry) => ["XADD", key, ...entry.flat()]),
};

const redis = new Redis(process.argv[2]);
for (const key of (await redis.keys("*")).toSorted())
  for (const command of await COMMANDS[await redis.type(key)](redis, key)) console.log(JSON.stringify(command));
redis.disconnect();
