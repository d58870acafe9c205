"""The online source: GitHub's GraphQL API."""
