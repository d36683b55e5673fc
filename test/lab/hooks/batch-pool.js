exports.after = (stack, cluster) => cluster.addWorkerPool("batch", { count: 1 });
