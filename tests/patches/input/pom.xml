<project>
  <skipTests>false</skipTests>
</project>
