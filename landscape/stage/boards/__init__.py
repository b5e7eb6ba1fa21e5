"""The pages whose work is long enough to be a job, and whose picture is a board of panels."""
