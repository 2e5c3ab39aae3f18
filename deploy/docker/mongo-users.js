// The mongo image runs this once, on an empty volume. The page can only read.
db.createUser({user: "worker", pwd: process.env.WORKER_PASSWORD, roles: ["readWrite"]});
db.createUser({user: "page", pwd: process.env.PAGE_PASSWORD, roles: ["read"]});
