// Runs inside the hub, and so ends with it. It is handed a socket that listens outside, and leads that to the API.
import { connect, type Server } from "node:net";
import { HUB } from "../harness/network";

process.once("message", (_, server) => {
  (server as Server).on("connection", (client) => {
    const api = connect(6443, HUB.ipv4);
    client.on("error", () => api.destroy()).pipe(api);
    api.on("error", () => client.destroy()).pipe(client);
  });
  process.send!("serving");
});
