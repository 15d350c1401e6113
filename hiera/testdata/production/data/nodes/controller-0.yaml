platform::cpus: "0-3"
