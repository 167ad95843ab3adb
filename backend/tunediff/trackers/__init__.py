"""Jira, GitHub, GitLab and ServiceNow behind one protocol, and the document they are sent."""
