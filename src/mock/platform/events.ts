import type { Spell } from "./ids";
import type { Operation } from "./operation";
import { newUuid } from "./random";
import { nested } from "./refusal";
import type { Reply } from "./reply";
import type { Settings } from "./settings";
import { type Tenant, timestamp } from "./tenant";

interface Stream {
  tenant: Tenant;
  spell: Spell;
  isBearer: boolean;
  send(frame: string): void;
  end(): void;
}

export type EventHub = ReturnType<typeof createEventHub>;

export function createEventHub(settings: Settings) {
  const streams = new Set<Stream>();

  /** `expiresAt` is that of the caller's access token. */
  function open(tenant: Tenant, spell: Spell, expiresAt: number | undefined, hangUp?: AbortSignal): Reply {
    if (settings.eventStream === "refuse") throw nested(503, "EVENTS_UNAVAILABLE", "the event stream is unavailable");
    if (streams.size >= (settings.eventSlots ?? Infinity)) {
      throw nested(429, "TOO_MANY_STREAMS", "every event stream slot is taken");
    }
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const writer = writable.getWriter();
    const stream: Stream = {
      tenant,
      spell,
      isBearer: expiresAt !== undefined,
      send(frame) {
        clearInterval(keepalive);
        keepalive = startKeepalive();
        writer.write(Buffer.from(`${frame}\n\n`)).catch(stream.end);
      },
      end() {
        if (!streams.delete(stream)) return;
        clearInterval(keepalive);
        clearTimeout(lifetime);
        writer.close().catch(() => {});
      },
    };
    const startKeepalive = () => setInterval(() => stream.send(": keepalive"), settings.eventKeepalive);
    let keepalive = startKeepalive();
    const tokenTimeLeft = Math.max((expiresAt ?? Infinity) - Date.now(), 0);
    const lifetime = setTimeout(stream.end, Math.min(settings.eventLifetime, tokenTimeLeft));
    streams.add(stream);
    if (hangUp?.aborted) stream.end();
    else hangUp?.addEventListener("abort", stream.end);
    return {
      status: 200,
      headers: { "content-type": "text/event-stream", "cache-control": "no-cache" },
      body: readable,
    };
  }

  /** `requestId` takes the place of the object's ID, as it does in some frames of a create. */
  function announce({ tenant, type, action, status, subjectId }: Operation, requestId?: string): void {
    if (settings.eventStream === "drop") return;
    for (const stream of streams) {
      if (stream.tenant !== tenant) continue;
      const data = {
        id: newUuid(settings),
        type: `${type.name}.${status === "completed" && /^(create|delete)$/.test(action) ? `${action}d` : "updated"}`,
        resourceType: settings.oddEventTypes ? `platform/${type.name.replaceAll("_", "-")}s` : type.name,
        resourceId: requestId ?? stream.spell(type.prefix, subjectId) ?? newUuid(settings),
        status,
        timestamp: timestamp(settings),
      };
      stream.send(`event: resource\ndata: ${JSON.stringify(data)}`);
    }
  }

  return { streams, open, announce };
}
