/** Sends each of the reducer's requests to its HTTP route. */

import type { Request } from "./core/state.js";
import type { Client, Reply } from "./http.js";

export function sendRequest(client: Client, id: string, request: Request): Promise<Reply> {
  switch (request.type) {
    case "start":
      return client.start(id);
    case "load":
      return client.load(id);
    case "form":
      return client.keepForm(id, request.trigger, request.form, request.readAt);
    case "step": {
      const { token, revision, step } = request;
      const { trigger, input, savedSnapshot } = step;
      if (savedSnapshot) return client.save(id, { snapshot: savedSnapshot, token });
      return client.advance(id, { trigger, input, token, revision, requestId: step.id });
    }
    case "decision": {
      const { token, revision, decision } = request;
      const { kind, trigger = "", input, ids } = decision;
      if (kind === "discard") return client.discard(id, { token, revision });
      const step = { trigger, token, revision };
      if (kind === "step") return client.advance(id, { ...step, input, requestId: ids[0] });
      return client.send(id, { ...step, request: input, fresh: true });
    }
  }
}
