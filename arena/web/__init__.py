"""The contest site: pages, an API and a queue, all kept in one folder. Imports run `jobs` → `contest` → `accounts`."""
