"""Examines every node through the cluster's own launcher."""
