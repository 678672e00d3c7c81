"""The contest site: pages, an API and a queue, all kept in one folder. Its jobs are played by `service`."""
